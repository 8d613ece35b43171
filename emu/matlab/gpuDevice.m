function device = gpuDevice(index)
    % gpuDevice  Stands in for the toolbox's. wait and reset take the result.
    if nargin > 0 && ~isempty(index) && ~isequal(index, 1)
        error('cuemu:usage', 'cuemu has one device, whose index is 1.');
    end
    device = cuemu.Device();
end
