"""What every part uses: errors, notes, results, small statistics, safe writing and parallel work."""
