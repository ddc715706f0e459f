"""What a careful researcher would otherwise run. Nothing here uses the package's own solvers."""
