import pytest

from tests.ppg import builders


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """A data directory of two recordings. The longer one spans several batches of chunks."""
    folder = tmp_path_factory.mktemp("voices")
    for seed, (name, seconds) in enumerate({"long": 17.33, "short": 0.9}.items()):
        builders.write_voice(folder / f"{name}.wav", seconds, seed)
    (folder / "wav.scp").write_text(f"long {folder}/long.wav\nshort {folder}/short.wav\n")
    return folder


@pytest.fixture(scope="session")
def parts(tmp_path_factory, voices):
    """Networks and an extractor, from which the tests lay out models."""
    folder = tmp_path_factory.mktemp("parts")
    builders.build_extractor(folder / "extractor", voices / "wav.scp", ivector_dim=10)
    builders.build_model(folder / "pitch/final.mdl", 5, 43, 10, chain=True)
    builders.build_den_fst(folder / "pitch", [[1, 2, 3, 1], [1, 4, 5, 2, 1], [1, 3, 3, 5, 4, 1]])
    builders.build_model(folder / "plain/final.mdl", 5, 43, 10, chain=False)
    builders.build_model(folder / "positions/final.mdl", 9, 40, 10, chain=True, extra="factored")
    builders.build_model(folder / "no_ivector/final.mdl", 5, 40, chain=True)
    return folder
