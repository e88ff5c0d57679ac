"""The `options` of `torch.compile`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import torch

from ingot._options import Fusion, Options, Path


@dataclass(frozen=True)
class Settings:
    cache: bool = True
    fusion: Fusion = "all"
    machine: Path | None = None
    explain: bool = False
    simulate_gpu: bool = False

    @classmethod
    def read(cls, options: Mapping[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in options if name not in known]:
            raise ValueError(f"Ingot has no option {unknown[0]!r}; it has {', '.join(known)}")
        return cls(**options)

    def is_gpu(self, device: torch.device) -> bool:
        return self.simulate_gpu or device.type == "cuda"

    def options_for(self, device: torch.device) -> Options:
        shared: dict[str, Any] = {"cache": self.cache, "fusion": self.fusion}
        shared["machine"] = self.machine
        if device.type != "cuda":
            return Options(target="cuda-sim" if self.simulate_gpu else "cpu", **shared)
        major, minor = torch.cuda.get_device_capability(device)
        return Options(target="cuda", gpu=f"sm_{major}{minor}", **shared)
