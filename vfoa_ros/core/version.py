"""The package's version. colcon installs no Python metadata to read it from."""

VERSION = "0.2.0"
