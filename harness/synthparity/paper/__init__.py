"""The experiments of Chandra et al. (2022), run with both engines."""
