function count = gpuDeviceCount(varargin)
    % gpuDeviceCount  Stands in for the toolbox's.
    count = 1;
end
