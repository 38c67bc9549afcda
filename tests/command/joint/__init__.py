"""Random clusters for the profile `berth`, and a plain statement of its guarantees."""
