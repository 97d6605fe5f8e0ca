"""Text views: highlighting, shaded regions and the tabs."""
