"""Many GRUs run as one. MDN has two for each domain, and all of them read every example."""

from typing import Any

import torch
from torch import Tensor, nn


class GruStack(nn.Module):
    """`count` independent GRUs. Each computes what `nn.GRU` does, with its gates in the same order."""

    def __init__(self, count: int, input_size: int, size: int) -> None:
        super().__init__()

        def uniform(rows: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(count, rows, 3 * size).uniform_(-(size**-0.5), size**-0.5))

        self.count, self.size = count, size
        self.input_weight, self.input_bias = uniform(input_size), uniform(1)
        self.hidden_weight, self.hidden_bias = uniform(size), uniform(1)

    def forward(self, inputs: Tensor, reads: Tensor, initial: Tensor) -> Tensor:
        """The states (steps, count, batch, size) that follow `initial`.

        `reads` (steps, count, batch) says which row of `inputs` each GRU reads when. A word that is read
        many times in a batch is thus projected once.
        """
        projected = torch.baddbmm(self.input_bias, inputs.expand(self.count, -1, -1), self.input_weight)
        offsets = len(inputs) * torch.arange(self.count, device=reads.device)[:, None]
        states: Tensor = _Recurrence.apply(  # type: ignore[no-untyped-call]
            projected.flatten(0, 1),
            (reads + offsets).flatten(1),
            # Under autocast the projection has a lower precision, and the steps in place must share it.
            *(part.to(projected.dtype) for part in (initial, self.hidden_weight, self.hidden_bias)),
        )
        return states


class _Recurrence(torch.autograd.Function):
    """Back-propagation through time, written out so that each step works in place and stays in the cache."""

    @staticmethod
    def forward(
        ctx: Any, table: Tensor, reads: Tensor, initial: Tensor, weight: Tensor, bias: Tensor
    ) -> Tensor:
        size = initial.size(-1)
        states = initial.new_empty(len(reads), *initial.shape)
        state, ctx.steps = initial, []
        for rows, following in zip(reads, states, strict=True):
            heard = table.index_select(0, rows).view(*initial.shape[:2], -1)
            gates = torch.baddbmm(bias, state, weight)
            gates[..., : 2 * size].add_(heard[..., : 2 * size]).sigmoid_()
            reset, update, recalled = gates.chunk(3, -1)
            candidate = torch.addcmul(heard[..., 2 * size :], reset, recalled).tanh_()
            state = torch.lerp(candidate, state, update, out=following)
            ctx.steps.append((reset, update, recalled, candidate))
        ctx.save_for_backward(table, reads, initial, weight, states)
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, None, Tensor, Tensor, Tensor]:
        table, reads, initial, weight, states = ctx.saved_tensors
        through_sigmoid, through_tanh = torch.ops.aten.sigmoid_backward, torch.ops.aten.tanh_backward
        d_table, d_weight, d_state = map(torch.zeros_like, (table, weight, initial))
        d_gates = initial.new_empty(*initial.shape[:2], weight.size(-1))
        d_reset, d_update, d_candidate = d_gates.chunk(3, -1)
        d_bias, transposed = torch.zeros_like(d_gates), weight.mT.contiguous()
        for step in reversed(range(len(reads))):
            reset, update, recalled, candidate = ctx.steps[step]
            previous = states[step - 1] if step else initial
            d_state += d_states[step]
            d_kept = d_state * update
            through_sigmoid((previous - candidate).mul_(d_state), update, grad_input=d_update)
            through_tanh(d_state.sub_(d_kept), candidate, grad_input=d_candidate)
            through_sigmoid(d_candidate * recalled, reset, grad_input=d_reset)
            d_table.index_add_(0, reads[step], d_gates.flatten(0, 1))
            d_candidate *= reset  # from here on, the gradient of the recurrent half of each gate
            d_bias += d_gates
            d_weight.baddbmm_(previous.mT, d_gates)
            d_state = d_kept.baddbmm_(d_gates, transposed)
        return d_table, None, d_state, d_weight, d_bias.sum(1, keepdim=True)
