"""Value types, tables, the kernel cache and the driver: the only folder that knows the insides of Numba."""
