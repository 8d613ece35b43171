function text = argument_type(parameter)
    % Such as 'inout single vector' or 'in int32 scalar'.
    [name, is_complex] = cuemu.internal.class_of(parameter);
    if isempty(name)
        error('cuemu:usage', 'The parameter %s has the type %s, which no MATLAB array matches.', ...
              parameter.name, parameter.type);
    end
    if is_complex
        name = [name ' complex'];
    end
    if ~parameter.pointer
        text = ['in ' name ' scalar'];
    elseif parameter.const
        text = ['in ' name ' vector'];
    else
        text = ['inout ' name ' vector'];
    end
end
