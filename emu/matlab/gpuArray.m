function array = gpuArray(array)
    % gpuArray  Stands in for the toolbox's: the array stays an ordinary one.
    if nargin == 0
        % So that gpuArray.zeros(...) and its kin work.
        array = struct('zeros', @zeros, 'ones', @ones, 'eye', @eye, 'inf', @inf, 'nan', @nan, ...
                       'rand', @rand, 'randn', @randn, 'randi', @randi, 'true', @true, ...
                       'false', @false, 'linspace', @linspace, 'colon', @colon);
    elseif ~isnumeric(array) && ~islogical(array)
        error('cuemu:usage', 'gpuArray takes a numeric or logical array, not a %s.', class(array));
    end
end
