"""What every HTML page of ours shares."""
