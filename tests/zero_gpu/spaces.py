"""A stand-in for ZeroGPU. As there, a generator runs in a forked worker, and all that goes in and out is pickled."""

import multiprocessing
import os
import pickle


def GPU(duration):
    def decorate(function):
        def work(arguments, pipe):
            import av

            from inpaint import media

            av.open = media.read = media.encode = None  # files are not the GPU's work
            for item in function(*pickle.loads(arguments)):
                pipe.send(item)
            os._exit(0)  # real workers are kept or killed, and never run the server's exit handlers

        def call(*arguments):
            with open(os.environ["DURATIONS"], "a") as log:
                print(duration(*arguments), file=log)
            ours, theirs = multiprocessing.Pipe(False)
            worker = multiprocessing.get_context("fork").Process(target=work, args=(pickle.dumps(arguments), theirs))
            worker.start()
            theirs.close()
            try:
                while True:
                    yield ours.recv()
            except EOFError:
                worker.join()
                assert worker.exitcode == 0

        return call

    return decorate
