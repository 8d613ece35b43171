function value = decode(parameter, file, shape)
    % The array that the kernel left in this parameter's buffer.
    [name, is_complex] = cuemu.internal.class_of(parameter);
    stream = fopen(file, 'r');
    value = fread(stream, Inf, ['*' strrep(name, 'logical', 'uint8')]);
    fclose(stream);
    if is_complex
        value = complex(reshape(value(1:2:end), shape), reshape(value(2:2:end), shape));
    else
        value = reshape(cast(value, name), shape);
    end
end
