def test_the_report_shows_a_trend_once_there_is_an_earlier_run(project):
    project.agent('def decide(task, run): return "yes"')
    project.goldens({"input": "Go?"})
    first, second = project.run().html, project.run().html
    assert ('id="trend"' in first, 'id="trend"' in second) == (False, True)
