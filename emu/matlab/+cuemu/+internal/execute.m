function [status, output, errors] = execute(words, folder)
    % Runs cuemu with these arguments and no shell. What it prints passes through the folder.
    output_file = fullfile(folder, 'output.txt');
    error_file = fullfile(folder, 'errors.txt');
    if exist('OCTAVE_VERSION', 'builtin')
        [status, output] = run_in_octave(program(), words, error_file);
    else
        status = run_in_matlab(program(), words, output_file, error_file);
        output = fileread(output_file);
    end
    errors = fileread(error_file);
end

function file = program()
    % This file lies in share/cuemu/matlab/+cuemu/+internal of the same prefix.
    file = fullfile(fileparts(mfilename('fullpath')), '..', '..', '..', '..', '..', 'bin', 'cuemu');
    if ~exist(file, 'file')
        error('cuemu:failed', ['There is no %s. Put share/cuemu/matlab of cuemu''s build tree ' ...
                               'or install prefix on the path, rather than a copy.'], file);
    end
end

function [status, output] = run_in_octave(file, words, error_file)
    % popen2 leaves standard error to the child, so that is redirected while the child starts.
    saved = fopen('/dev/null', 'w');
    errors = fopen(error_file, 'w');
    dup2(stderr, saved);
    dup2(errors, stderr);
    restore = onCleanup(@() restore_errors(saved, errors));
    [to_child, from_child, pid] = popen2(file, words, true);
    clear restore;
    fclose(to_child);
    output = fread(from_child, [1 Inf], '*char');
    fclose(from_child);
    [~, state] = waitpid(pid);
    status = 2;
    if WIFEXITED(state)
        status = WEXITSTATUS(state);
    end
end

function restore_errors(saved, errors)
    dup2(saved, stderr);
    fclose(saved);
    fclose(errors);
end

function status = run_in_matlab(file, words, output_file, error_file)
    builder = java.lang.ProcessBuilder([{file}, words]);
    builder.directory(java.io.File(pwd));
    % MATLAB's own copies of system libraries are too old for the compiler.
    builder.environment().remove(java.lang.String('LD_LIBRARY_PATH'));
    builder.redirectOutput(java.io.File(output_file));
    builder.redirectError(java.io.File(error_file));
    process = builder.start();
    status = process.waitFor();
end
