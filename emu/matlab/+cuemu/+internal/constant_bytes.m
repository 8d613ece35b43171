function bytes = constant_bytes(variables, symbol, value)
    % The bytes that setConstantMemory copies to the variable.
    if isempty(variables) || ~any(strcmp({variables.name}, symbol))
        error('cuemu:usage', 'The kernel''s file has no __constant__ variable ''%s''.', symbol);
    elseif ~isnumeric(value) && ~islogical(value)
        error('cuemu:usage', 'The value for %s must be numeric, not a %s.', symbol, class(value));
    end
    variable = variables(find(strcmp({variables.name}, symbol), 1));
    bytes = cuemu.internal.bytes_of(value, ~isreal(value));
    wanted = cuemu.internal.class_of(variable);
    advice = '';
    % PTX alone declares every array as bytes.
    is_typed = ~isempty(wanted) && ~strcmp(wanted, 'uint8');
    if is_typed && ~strcmp(regexprep(wanted, '^u', ''), regexprep(class(value), '^u', ''))
        advice = sprintf(' It is %s and is not converted; pass %s(value).', class(value), wanted);
    end
    if numel(bytes) > variable.bytes
        error('cuemu:usage', 'The value for %s (%s) has %d bytes, and there is room for %d.%s', ...
              symbol, variable.type, numel(bytes), variable.bytes, advice);
    elseif ~isempty(advice)
        warning('cuemu:type', 'The value for %s (%s) has another type.%s', symbol, ...
                variable.type, advice);
    end
end
