"""The network and its losses (Siegfried and Odobez, section 3.3)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from vfoa_ros.inference.maps import MAP_NAMES

_LEVELS = 3
# The logit of a blob's share of the map. Starting there saves the steps that would only find it.
_BLANK_LOGIT = -4.0


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.second(torch.relu(self.first(x))))


class Hourglass(nn.Module):
    """Maps (n, 5, side, side) to the logits (n, 1, side, side) of the focus map."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(len(MAP_NAMES), width, 3, padding=1)
        self.encoders = nn.ModuleList(
            nn.Sequential(nn.MaxPool2d(2), _Residual(width), _Residual(width))
            for _ in range(_LEVELS)
        )
        self.decoders = nn.ModuleList(_Residual(width) for _ in range(_LEVELS))
        self.mix = nn.Conv2d(width, width, 3, padding=1)
        self.out = nn.Conv2d(width, 1, 3, padding=1)
        nn.init.kaiming_normal_(self.stem.weight)
        self.out.bias = nn.Parameter(torch.tensor([_BLANK_LOGIT]))

    def forward(self, maps: Tensor) -> Tensor:
        x = torch.relu(self.stem(maps))
        skips = []
        for encoder in self.encoders:
            skips.append(x)
            x = encoder(x)
        for decoder in self.decoders:
            x = skips.pop() + functional.interpolate(decoder(x), scale_factor=2.0)
        logits: Tensor = self.out(torch.relu(self.mix(x)))
        return logits

    def blind_to(self, names: Sequence[str]) -> None:
        """Cut these maps off for good, as in the paper's ablation."""
        kept = torch.tensor([name not in names for name in MAP_NAMES])[:, None, None]
        self.stem.weight.data *= kept
        self.stem.weight.register_hook(lambda gradient: gradient * kept)  # type: ignore[no-untyped-call]


def focus_map_loss(logits: Tensor, wanted: Tensor, saliency: Tensor, focused: Tensor) -> Tensor:
    """Equations 2-4, for maps (n, side, side) and flags (n,)."""
    on_target = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    mask = saliency / saliency.amax(dim=(1, 2), keepdim=True).clamp(min=1e-6)
    # 1 - mask * sigmoid, in a form that does not round to zero.
    averted = -torch.log(1 - mask + mask * torch.sigmoid(-logits) + 1e-12)
    return torch.where(focused[:, None, None], on_target, averted).mean()
