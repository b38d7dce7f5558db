"""Rules about episodic MDPs whose losses and kernels change."""
