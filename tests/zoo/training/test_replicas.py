"""Two devices, and two workers on loopback, end as one process does."""

import json
import os
import socket
import subprocess
import sys

import keras
import pandas as pd
from numpy.testing import assert_allclose

import zoo
from tests import samples
from tests.processes import run_script
from zoo.models.registry import ARCHITECTURES

DATA = samples.topics(161)  # The last batch has one row, so a replica has none.
PROBES = samples.topics(190)[0][-29:]
SETTINGS = {"batch_size": 16, "epochs": 2, "validation_split": 0, "clip_norm": 1.0}

ON_TWO_DEVICES = """
import pathlib, tensorflow as tf, export
from tests.shelf import Shelf, takes
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(
    cpu, [tf.config.LogicalDeviceConfiguration()] * 2
)
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
shelf, result = Shelf(pathlib.Path(job["folder"])), {}
for name in job["architectures"]:
    noises = {noise: 0 for noise in ("dropout", "word_dropout") if takes(name, noise)}
    alone = shelf.train(name, tuple(job["data"]), **job["settings"], **noises)
    with strategy.scope():
        spread = shelf.train(name, tuple(job["data"]), **job["settings"], **noises)
    result[name] = [model.predict(job["probes"]) for model in (alone, spread)]
export.to_tflite(spread, f"{job['folder']}/model.tflite")
"""


def test_two_devices_give_the_model_that_one_does(tmp_path):
    job = {"data": DATA, "probes": PROBES, "folder": str(tmp_path)}
    # Adam would magnify the rounding in gradients that are nearly zero.
    job["settings"] = SETTINGS | {"optimizer": "sgd", "learning_rate": 0.3}
    job["architectures"] = [*reversed(ARCHITECTURES)]
    for name, (alone, spread) in run_script(ON_TWO_DEVICES, job).items():
        assert_allclose(spread, alone, atol=2e-4, err_msg=name)


def free_addresses(count):
    servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = ["{}:{}".format(*server.getsockname()) for server in servers]
    for server in servers:
        server.close()
    return addresses


def start_workers(*arguments):
    cluster = {"worker": free_addresses(2)}
    tasks = ({"type": "worker", "index": index} for index in range(2))
    return [
        subprocess.Popen(
            [sys.executable, "-m", "zoo", *arguments],
            env=os.environ | {"TF_CONFIG": json.dumps({"cluster": cluster, "task": t})},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for t in tasks
    ]


def test_two_workers_resume_after_one_is_killed(tmp_path):
    data, out = tmp_path / "data.csv", tmp_path / "run"
    pd.DataFrame({"text": DATA[0], "label": DATA[1]}).to_csv(data, index=False)
    settings = {"epochs": 12, "patience": 12, "batch_size": 16, "time_limit": 600}
    arguments = ["train", data, "--out", out]
    arguments += [f"--set={name}={value}" for name, value in settings.items()]
    workers = start_workers(*arguments)
    try:
        chief, other = workers
        seen = []
        while not seen or not seen[-1].startswith("Epoch 2 "):
            seen.append(chief.stderr.readline())
            assert seen[-1], "".join(seen)
        other.kill()
        _, messages = chief.communicate(timeout=180)
        assert chief.returncode == 2
        assert "Start them all again with --resume" in messages

        workers += start_workers(*arguments, "--resume")
        outputs = [worker.communicate(timeout=180) for worker in workers[2:]]
    finally:
        for worker in workers:
            worker.kill()
            worker.communicate()
    assert [worker.returncode for worker in workers[2:]] == [0, 0], outputs
    assert all("Resuming after epoch" in messages for _, messages in outputs)
    assert [bool(results) for results, _ in outputs] == [True, False]
    assert len([*(out / "logs" / "train").iterdir()]) == 2  # One for each start.

    spread = keras.models.load_model(out / "model.keras")
    alone = zoo.train(data, verbose=False, **settings)
    assert_allclose(spread.predict(PROBES), alone.predict(PROBES), atol=1e-3)
