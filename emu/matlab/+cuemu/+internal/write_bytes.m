function write_bytes(file, bytes)
    % Writes the file whole, or raises an error.
    [stream, reason] = fopen(file, 'w');
    if stream < 0
        error('cuemu:failed', 'Cannot write %s: %s', file, reason);
    end
    fwrite(stream, bytes, 'uint8');
    fclose(stream);
    % A write that fails as the file is closed is not reported in any other way.
    listing = dir(file);
    if listing.bytes ~= numel(bytes)
        error('cuemu:failed', 'Cannot write %s whole. Is the disk full?', file);
    end
end
