"""The files of other tools: ELAN, BORIS, sampled labels and OpenFace."""
