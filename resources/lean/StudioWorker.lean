import StudioWorker.Server
