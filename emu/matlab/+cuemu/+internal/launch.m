function launch(words, folder)
    % Runs `cuemu run`, shows what the kernel printed, and raises its findings.
    file = fullfile(folder, 'findings.json');
    [status, output, report] = cuemu.internal.execute([words, {'--json', file}], folder);
    fprintf('%s', output);
    if status == 1
        error('cuemu:finding', '%s', strtrim(report));
    elseif status ~= 0
        error('cuemu:failed', '%s', strtrim(report));
    end
    result = jsondecode(fileread(file));
    if ~isempty(result.findings)
        warning('cuemu:finding', '%s', strtrim(report));
    end
end
