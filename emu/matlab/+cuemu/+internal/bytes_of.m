function bytes = bytes_of(value, is_complex)
    % The array as a kernel sees it: column by column, real and imaginary parts side by side.
    numbers = reshape(full(value), 1, []);
    if is_complex
        numbers = reshape([real(numbers); imag(numbers)], 1, []);
    end
    if islogical(numbers) || isempty(numbers)
        bytes = uint8(numbers);
    else
        bytes = typecast(numbers, 'uint8');
    end
end
