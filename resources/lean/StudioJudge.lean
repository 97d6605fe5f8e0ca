import StudioJudge.Judge
