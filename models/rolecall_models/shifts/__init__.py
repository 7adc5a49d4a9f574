"""Online detectors of topic shifts."""
