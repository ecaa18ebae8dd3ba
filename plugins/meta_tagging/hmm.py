"""The paper's hidden Markov model, decoded by the Viterbi algorithm."""

import numpy as np

from meta_tagging.batch import Array, Batch
from meta_tagging.kernels import viterbi
from meta_tagging.labelling import Labelling, LabellingStrategy
from meta_tagging.strategy import Decoder, Learned


class HMMStrategy(LabellingStrategy):
    """A hidden Markov model whose words are weighed by their letters."""

    def decoder(self, learned: Learned) -> Decoder:
        model = Labelling(self, learned)

        def decode(batch: Batch) -> Array:
            weights, in_types = model.weigh(batch)
            scores = weights[batch.tokens]
            scores[batch.starts[:-1]] += np.log(model.opening)
            # The transition holds the prior already. Dividing it out of each further table counts it only once.
            if batch.types is not None and model.uses_own_type:
                scores += np.log(model.of_type / model.prior)[batch.types]
            if model.uses_previous:
                inner = batch.neighbours(-1) >= 0
                scores[inner] += np.log(
                    model.given_previous_type(batch, model.types_of(batch, in_types))[inner] / model.prior
                )
            return viterbi(scores, np.log(model.after_role), batch.starts)

        return decode
