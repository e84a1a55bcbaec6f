"""The pip route: compiles the messages with CMake against ROS wheels, where those exist."""

import os
import platform
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

ROOT = Path(__file__).resolve().parent
ROS_PLATFORM = "sys_platform == 'linux' and platform_machine == 'x86_64'"
WITH_ROS = (sys.platform, platform.machine()) == ("linux", "x86_64") and not os.environ.get(
    "VFOA_WITHOUT_ROS"
)
# Kilted's versions: the messages must run on the distribution that built them.
ROS_WHEELS = [
    "ros-rclpy[fastrtps]==9.*",
    "ros-diagnostic-msgs==5.5.*",
    "ros-geometry-msgs==5.5.*",
    "ros-sensor-msgs==5.5.*",
    "ros-std-msgs==5.5.*",
    "ros-visualization-msgs==5.5.*",
]


class BuildMessages(build_ext):
    """Installs the CMake project into a staging prefix, and takes its Python modules."""

    def run(self) -> None:
        build, staging = Path(self.build_temp).resolve() / "cmake", self.staging()
        # CMake caches the paths of pip's last, since deleted, build environment.
        for folder in (build, staging):
            shutil.rmtree(folder, ignore_errors=True)
        site_packages = Path(str(distribution("ros-ament-package").locate_file("")))
        prefix = str(site_packages.resolve().parents[2])
        configure = [
            "-GNinja",
            "-DFOR_WHEEL=ON",
            "-DBUILD_TESTING=OFF",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DPYTHON_INSTALL_DIR=python",
            f"-DCMAKE_INSTALL_PREFIX={staging}",
            f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DPython3_EXECUTABLE={sys.executable}",
        ]
        environment = {**os.environ, "AMENT_PREFIX_PATH": prefix}
        for arguments in (
            ["-S", str(ROOT), "-B", str(build), *configure],
            ["--build", str(build), "--target", "install/strip"],
        ):
            if subprocess.run(["cmake", *arguments], env=environment).returncode:
                raise CompileError(
                    "The ROS messages did not compile. Install a C++ compiler and Python's headers "
                    "(apt install g++ python3-dev). For only the offline tools, set "
                    "VFOA_WITHOUT_ROS=1."
                )
        shutil.copytree(
            staging / "python/vfoa_ros",
            (ROOT if self.inplace or self.editable_mode else Path(self.build_lib)) / "vfoa_ros",
            ignore=shutil.ignore_patterns("__pycache__", "*.c"),
            dirs_exist_ok=True,
        )

    def staging(self) -> Path:
        return Path(self.build_temp).resolve() / "staging"

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


class InstallRosFiles(Distribution().get_command_class("install_data")):
    """Puts libraries, executables, launch files and the ament index where ROS looks."""

    def run(self) -> None:
        self.run_command("build_ext")
        staging = self.get_finalized_command("build_ext").staging()
        for folder in ("lib", "share"):
            shutil.copytree(staging / folder, Path(self.install_dir, folder), dirs_exist_ok=True)


class RosDistribution(Distribution):
    def has_data(self) -> bool:
        """What an editable install asks before it runs `install_data`."""
        return True


lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
libraries = [line for line in lines if not line.startswith("#")]
if WITH_ROS:
    setup(
        install_requires=libraries + [f"{wheel}; {ROS_PLATFORM}" for wheel in ROS_WHEELS],
        ext_modules=[Extension("vfoa_ros.messages", sources=[])],
        data_files=[("share/vfoa_ros", ["package.xml"])],
        distclass=RosDistribution,
        cmdclass={"build_ext": BuildMessages, "install_data": InstallRosFiles},
    )
else:
    setup(install_requires=libraries)
