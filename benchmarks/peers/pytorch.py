"""TextCNN, RCNN, HAN and DMN in plain PyTorch."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from benchmarks.peers.batches import Arrays


class TextCNN(nn.Module):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 300, padding_idx=0)
        self.filters = nn.ModuleList(nn.Conv1d(300, 100, width) for width in (3, 4, 5))
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(300, classes))

    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.embedding(ids).transpose(1, 2)
        pooled = [conv(vectors).max(2).values for conv in self.filters]
        return self.output(torch.cat(pooled, 1).relu())


class RCNN(nn.Module):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 50, padding_idx=0)
        self.left, self.right = (nn.RNN(50, 50, bias=False) for _ in range(2))
        self.starts = nn.Parameter(torch.zeros(2, 1, 1, 50))
        self.latent = nn.Linear(150, 100)
        self.output = nn.Linear(100, classes)

    def _before(self, rnn: nn.RNN, vectors: Tensor, start: Tensor) -> Tensor:
        start = start.expand(1, vectors.shape[1], 50).contiguous()
        return torch.cat([start, rnn(vectors, start)[0][:-1]])

    def forward(self, ids: Tensor) -> Tensor:
        ids = ids.T
        rows = torch.arange(ids.shape[1])
        mirror = ((ids > 0).sum(0) - 1 - torch.arange(len(ids))[:, None]).clamp(min=0)
        vectors = self.embedding(ids)
        left = self._before(self.left, vectors, self.starts[0])
        right = self._before(self.right, vectors[mirror, rows], self.starts[1])
        latent = self.latent(torch.cat([left, vectors, right[mirror, rows]], 2))
        latent = latent.masked_fill((ids == 0)[..., None], -1e9)
        return self.output(latent.max(0).values.tanh())


class AttentiveGRU(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(size, 50, bidirectional=True, batch_first=True)
        self.score = nn.Sequential(
            nn.Linear(100, 100), nn.Tanh(), nn.Linear(100, 1, bias=False)
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        packed = pack_padded_sequence(vectors, mask.sum(1), True, enforce_sorted=False)
        states = pad_packed_sequence(self.gru(packed)[0], batch_first=True)[0]
        weights = self.score(states).masked_fill(~mask[..., None], -1e9).softmax(1)
        return (weights.transpose(1, 2) @ states)[:, 0]


class HAN(nn.Module):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 200, padding_idx=0)
        self.words, self.sentences = AttentiveGRU(200), AttentiveGRU(100)
        self.output = nn.Linear(100, classes)

    def forward(self, ids: Tensor, slots: Tensor) -> Tensor:
        sentences = self.words(self.embedding(ids), ids > 0)
        return self.output(self.sentences(sentences[slots - 1], slots > 0))


class DMN(nn.Module):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 64, padding_idx=0)
        self.story, self.question = (nn.GRU(64, 64, batch_first=True) for _ in range(2))
        self.bilinear = nn.Linear(64, 64, bias=False)
        self.gate = nn.Sequential(
            nn.Linear(7 * 64 + 2, 64), nn.Tanh(), nn.Linear(64, 1)
        )
        self.memory, self.answer = nn.GRUCell(64, 64), nn.GRUCell(classes + 64, 64)
        self.output = nn.Linear(64, classes, bias=False)

    def _features(self, facts: Tensor, other: Tensor) -> list[Tensor]:
        other = other[:, None]
        similarity = (facts * self.bilinear(other)).sum(2, keepdim=True)
        return [
            other.expand_as(facts),
            facts * other,
            (facts - other).abs(),
            similarity,
        ]

    def forward(self, story: Tensor, ends: Tensor, asked: Tensor) -> Tensor:
        rows = torch.arange(len(story))
        facts = self.story(self.embedding(story))[0][rows[:, None], ends]
        question = self.question(self.embedding(asked))[0][rows, (asked > 0).sum(1) - 1]
        fixed, memory = [facts, *self._features(facts, question)], question
        for _ in range(3):
            scores = self.gate(torch.cat(fixed + self._features(facts, memory), 2))
            gates = scores.masked_fill((ends == 0)[..., None], -1e9).softmax(1)
            memory = self.memory((gates * facts).sum(1), memory)
        nothing = torch.zeros(len(story), self.output.out_features)
        return self.output(self.answer(torch.cat([nothing, question], 1), memory))


def build(network: str, words: int, classes: int) -> tuple[Callable, Callable]:
    """Functions that train on labelled batches, and predict on batches."""
    model: Any = {"textcnn": TextCNN, "rcnn": RCNN, "han": HAN, "dmn": DMN}[network](
        words, classes
    )
    optimizer = (
        torch.optim.Adadelta(model.parameters(), rho=0.95)
        if network == "textcnn"
        else torch.optim.Adam(model.parameters(), fused=True)
    )

    def train(batches: list[tuple[Arrays, np.ndarray]]) -> None:
        model.train()
        for arrays, labels in batches:
            logits = model(*map(torch.from_numpy, arrays))
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, torch.from_numpy(labels)).backward()
            optimizer.step()

    @torch.inference_mode()
    def predict(batches: Iterable[Arrays]) -> Tensor:
        model.eval()
        return torch.cat([model(*map(torch.from_numpy, b)).softmax(1) for b in batches])

    # Without this, tiny gradients slow long recurrences severalfold.
    torch.set_flush_denormal(True)
    return train, predict
