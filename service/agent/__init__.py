"""The whole turn: it joins understanding, the dialogue and wording, and shapes the answer for clients."""
