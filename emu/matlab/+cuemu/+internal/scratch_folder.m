function [folder, cleanup] = scratch_folder()
    % A new folder, which is removed when `cleanup` goes out of scope.
    folder = tempname();
    mkdir(folder);
    cleanup = onCleanup(@() remove(folder));
end

function remove(folder)
    if exist('OCTAVE_VERSION', 'builtin')
        confirm_recursive_rmdir(false, 'local');
    end
    rmdir(folder, 's');
end
