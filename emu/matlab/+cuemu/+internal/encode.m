function bytes = encode(parameter, value)
    % The argument's bytes, after converting it to the parameter's class without losing a value.
    [name, is_complex] = cuemu.internal.class_of(parameter);
    subject = sprintf('The argument for %s %s', parameter.type, parameter.name);
    if ~isnumeric(value) && ~islogical(value)
        error('cuemu:usage', '%s must be numeric, not a %s.', subject, class(value));
    elseif ~is_complex && ~isreal(value)
        error('cuemu:usage', '%s must be real; complex numbers need float2 or double2.', subject);
    end
    width = parameter.components / (1 + is_complex);
    if ~parameter.pointer && numel(value) ~= width
        error('cuemu:usage', '%s must have %d element(s), not %d.', subject, width, numel(value));
    end
    converted = cast(full(value), name);
    if isfloat(converted)
        lost = find(isinf(converted) & ~isinf(value), 1);
    else
        lost = find(converted ~= value, 1);
    end
    if ~isempty(lost)
        error('cuemu:usage', '%s has the value %s, which %s cannot hold.', subject, ...
              num2str(value(lost)), name);
    end
    bytes = cuemu.internal.bytes_of(converted, is_complex);
end
