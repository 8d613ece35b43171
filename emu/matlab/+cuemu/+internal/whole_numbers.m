function sizes = whole_numbers(value, name, count)
    % The value as a row of `count` sizes, filled up with ones.
    if ~isnumeric(value) || ~isreal(value) || isempty(value) || numel(value) > count || ...
            any(value(:) < 0 | value(:) ~= floor(value(:)) | value(:) >= 2^32)
        error('cuemu:usage', '%s takes at most %d whole numbers from 0 up.', name, count);
    end
    sizes = ones(1, count);
    sizes(1:numel(value)) = double(value);
end
