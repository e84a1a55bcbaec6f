"""Every published weight file that we use: its maker's address, its hash and its licence."""

from collections.abc import Mapping
from dataclasses import dataclass

from vfoa_ros.core.errors import unknown_choice
from vfoa_ros.core.settings import PerceptionSettings

# The last release with Google's weights inside. It is only unzipped, never installed or run.
MEDIAPIPE_WHEEL = "mediapipe==0.10.21"

_GITHUB = "https://raw.githubusercontent.com"
_INTEL = "https://storage.openvinotoolkit.org/repositories/open_model_zoo/2022.1/models_bin/3"


@dataclass(frozen=True)
class Model:
    name: str
    purpose: str
    licence: str
    address: str
    """The web folder or the .tar.gz archive that holds the files, or MEDIAPIPE_WHEEL."""
    files: Mapping[str, str]
    """The SHA-256 of each file, by name."""


YUNET = Model(
    "yunet",
    "face detection",
    "Apache-2.0; trained on WIDER FACE (check its terms)",
    f"{_GITHUB}/ShiqiYu/libfacedetection.train/0047ac24afb1a50a0c6105001c89d1b5b805dbf1/onnx",
    {"yunet_n_dynamic.onnx": "104ee26c71d5c270ce79a6b3dced91c91013260d29a6bf18f9296c5b8c4c2b12"},
)
FSANET = Model(
    "fsanet",
    "head pose",
    "MIT; trained on 300W-LP (check its terms)",
    f"{_GITHUB}/omasaht/headpose-fsanet-pytorch/002549c981b607f722e0810d999afcde7e5aaa66/pretrained",
    {
        "fsanet-var-iter-688590.onnx": (
            "2877b1db98e3dc66468e90df8db4a21059facd1c3f107af91c6d4fe6476a03e1"
        ),
    },
)
INTEL_HEAD_POSE = Model(
    "intel_head_pose",
    "head pose",
    "Apache-2.0 (Open Model Zoo)",
    f"{_INTEL}/head-pose-estimation-adas-0001/FP16",
    {
        "head-pose-estimation-adas-0001.xml": (
            "0fd0a09413d98a32c604669d955efc154ec55f6634b79f9a12ee1005e4d45a7d"
        ),
        "head-pose-estimation-adas-0001.bin": (
            "a4e66d59e8053681b0c20ef9ee519583d6925e4f6c5002005f36403e414b133e"
        ),
    },
)
INTEL_GAZE = Model(
    "intel_gaze",
    "gaze from eye patches",
    "Apache-2.0 (Open Model Zoo)",
    f"{_INTEL}/gaze-estimation-adas-0002/FP16",
    {
        "gaze-estimation-adas-0002.xml": (
            "7323bc1a755439c525c15230fcd40e99bb17a154f17835db30aa4a95feb22cb4"
        ),
        "gaze-estimation-adas-0002.bin": (
            "0aed599f452258243b07154fadc09b56ef90418b94210bd33f47bbba90cbb98c"
        ),
    },
)
HEAD_DETECTOR = Model(
    "yolox",
    "heads, hands and bodies",
    "Apache-2.0; trained on COCO pictures",
    "https://s3.ap-northeast-2.wasabisys.com/pinto-model-zoo/426_YOLOX-Body-Head-Hand/"
    "resources_n_tflite.tar.gz",
    {
        "yolox_n_body_head_hand_post_0461_0.4428_1x3x256x320_float16.tflite": (
            "aef8b22dd27f823fe9168f93ac90b47b7e0b3cf617710d6442c2d4699298b74f"
        ),
    },
)
NANOTRACK = Model(
    "nanotrack",
    "targets that move",
    "Apache-2.0",
    f"{_GITHUB}/HonglinChu/SiamTrackers/c2ff8479624b12ef2dcd830c47f2495a2c4852d4/NanoTrack/models/nanotrackv2",
    {
        "nanotrack_backbone_sim.onnx": (
            "530bdd0cd00f19afab79a863e71ba71e3312395a5dc9151af675082bdaaa2fc4"
        ),
        "nanotrack_head_sim.onnx": (
            "0d8c0637be849f092cc7236cae02e55c8b9455ebe37ba50601d6115db4247cd9"
        ),
    },
)


def _from_mediapipe(name: str, purpose: str, file_name: str, sha256: str) -> Model:
    return Model(name, purpose, "Apache-2.0", MEDIAPIPE_WHEEL, {file_name: sha256})


BLAZEFACE = _from_mediapipe(
    "blazeface",
    "face detection",
    "face_detection_full_range_sparse.tflite",
    "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
)
BLAZEPOSE = _from_mediapipe(
    "blazepose",
    "body keypoints",
    "pose_landmark_full.tflite",
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
)
FACE_MESH = _from_mediapipe(
    "face_mesh",
    "eye corners, eyelids and lips",
    "face_landmark.tflite",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
)
IRIS = _from_mediapipe(
    "iris",
    "iris and eyelids",
    "iris_landmark.tflite",
    "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f",
)

_IN_EVERY_SET = (BLAZEPOSE, FACE_MESH, IRIS)
MODEL_SETS: Mapping[str, tuple[Model, ...]] = {
    "default": (YUNET, FSANET, INTEL_HEAD_POSE, INTEL_GAZE, *_IN_EVERY_SET),
    "mediapipe": (BLAZEFACE, *_IN_EVERY_SET),
}
EXTRA_MODELS = (HEAD_DETECTOR, NANOTRACK)
"""Every set uses these, but can start without them."""
MODELS = (*{m.name: m for models in MODEL_SETS.values() for m in models}.values(), *EXTRA_MODELS)
MODEL_OF_FILE = {file_name: model for model in MODELS for file_name in model.files}


def required_models(settings: PerceptionSettings) -> tuple[Model, ...]:
    if settings.model_set not in MODEL_SETS:
        raise unknown_choice("model set", settings.model_set, MODEL_SETS)
    return MODEL_SETS[settings.model_set]


def required_hashes(settings: PerceptionSettings) -> dict[str, str]:
    """The SHA-256 of every published file that these settings use, by name."""
    return {name: sha for model in required_models(settings) for name, sha in model.files.items()}
