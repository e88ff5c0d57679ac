"""Prints how alike sentences are, by the embeddings of a pretrained MiniLM.

It needs `pip install huggingface_hub tokenizers`, and downloads 90 MB on its first run.
"""

import argparse
import itertools

import ingot
import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = [
    "A cat is asleep on the sofa.",
    "The kitten naps on the couch.",
    "Interest rates rose again in March.",
    "The central bank made borrowing dearer.",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    sentences = parser.parse_args().sentences

    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.enable_padding()
    encodings = tokenizer.encode_batch(sentences)
    ids = np.array([encoding.ids for encoding in encodings])
    mask = np.array([encoding.attention_mask for encoding in encodings])

    model = ingot.compile(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
    (hidden,) = model(input_ids=ids, attention_mask=mask, token_type_ids=np.zeros_like(ids))

    embeddings = (hidden * mask[..., None]).sum(axis=1)
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    for i, j in itertools.combinations(range(len(sentences)), 2):
        print(f"{embeddings[i] @ embeddings[j]:5.2f}  {sentences[i]} | {sentences[j]}")


if __name__ == "__main__":
    main()
