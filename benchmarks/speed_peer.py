"""The stack that speed is compared with: MediaPipe's face mesh with iris, and a pose per person.

speed.py runs this in an environment of its own, with mediapipe 0.10.21. Later releases send
usage data to their maker.
"""

import sys

import cv2
import mediapipe

PEOPLE = 2


def main(video: str) -> None:
    mesh = mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=PEOPLE, refine_landmarks=True)
    poses = [mediapipe.solutions.pose.Pose() for _ in range(PEOPLE)]
    capture = cv2.VideoCapture(video)
    while (frame := capture.read()[1]) is not None:
        rgb = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        mesh.process(rgb)
        # A Pose follows one person, so each gets its part of the image.
        width = rgb.shape[1] // PEOPLE
        for index, pose in enumerate(poses):
            pose.process(rgb[:, index * width : (index + 1) * width].copy())


if __name__ == "__main__":
    main(sys.argv[1])
