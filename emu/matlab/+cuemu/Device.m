classdef Device
    % Device  What gpuDevice returns: the limits of capability 9.0, which is cuemu's default.

    properties (SetAccess = private)
        Name = 'cuemu';
        Index = 1;
        ComputeCapability = '9.0';
        SupportsDouble = true;
        MaxThreadsPerBlock = 1024;
        MaxShmemPerBlock = 49152;
        MaxThreadBlockSize = [1024 1024 64];
        MaxGridSize = [2147483647 65535 65535];
        SIMDWidth = 32;
        TotalMemory = 64 * 2^30;
        AvailableMemory = 64 * 2^30;
        FreeMemory = 64 * 2^30;
        MultiprocessorCount = 8;
        DeviceSupported = true;
        DeviceSelected = true;
    end

    methods
        function wait(~)
            % A launch is over when feval returns.
        end

        function reset(~)
            % No memory outlives a launch.
        end
    end
end
