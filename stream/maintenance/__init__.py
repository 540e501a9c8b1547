"""Work that no new event causes: recounts, replays, expiry and verification."""
