"""Wilson correlators in hard-thermal-loop perturbation theory."""
