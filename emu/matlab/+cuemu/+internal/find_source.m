function source = find_source(ptx, cu)
    % The absolute path of the kernel's source. Where `cu` is a C prototype or is left out, that is
    % the .cu file beside the PTX file.
    [~, ~, ending] = fileparts(cu);
    if ~any(strcmp(ending, {'.cu', '.c'}))
        [folder, name, ending] = fileparts(ptx);
        if ~strcmp(ending, '.c')
            ending = '.cu';
        end
        cu = fullfile(folder, [name ending]);
    end
    % Opening it searches MATLAB's path too.
    file = fopen(cu, 'r');
    if file < 0
        error('cuemu:usage', 'Cannot read %s. cuemu compiles the kernel''s source, not its PTX.', cu);
    end
    source = fopen(file);
    fclose(file);
    if source(1) ~= filesep
        source = fullfile(pwd, source);
    end
end
