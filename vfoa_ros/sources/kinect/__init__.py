"""The Azure Kinect: the device, its recordings and its depth."""
