function file = find_file(name)
    % The file's absolute path, looking on MATLAB's path too; '' if it cannot be read.
    stream = fopen(name, 'r');
    file = '';
    if stream < 0
        return;
    end
    file = fopen(stream);
    fclose(stream);
    if file(1) ~= filesep
        file = fullfile(pwd, file);
    end
end
