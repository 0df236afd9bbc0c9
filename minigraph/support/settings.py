"""TensorFlow's session settings. They reach the session factory; the built-in one needs none."""

from types import SimpleNamespace


class _Settings(SimpleNamespace):
    FIELDS = ""

    def __init__(self, **settings: object) -> None:
        if unknown := settings.keys() - self.FIELDS.split():
            name = type(self).__name__
            raise ValueError(f'{name} has no "{min(unknown)}" field. Check its spelling.')
        super().__init__(**settings)


class GPUOptions(_Settings):
    FIELDS = """allocator_type allow_growth deferred_deletion_bytes experimental
        force_gpu_compatible per_process_gpu_memory_fraction polling_active_delay_usecs
        polling_inactive_delay_msecs visible_device_list"""
    allow_growth = False


class ConfigProto(_Settings):
    FIELDS = """allow_soft_placement cluster_def device_count device_filters experimental
        gpu_options graph_options inter_op_parallelism_threads intra_op_parallelism_threads
        isolate_session_state log_device_placement operation_timeout_in_ms placement_period
        pluggable_device_options rpc_options session_inter_op_thread_pool
        share_cluster_devices_in_session use_per_session_threads"""
    allow_soft_placement = log_device_placement = False

    def __init__(self, **settings: object) -> None:
        super().__init__(**{"gpu_options": GPUOptions()} | settings)
