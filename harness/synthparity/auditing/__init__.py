"""The verdict on a release, and the choice of one."""
