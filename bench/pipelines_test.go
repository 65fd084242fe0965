package bench

import "testing"

func TestPreparedPipelinesAgreeWithUnpreparedOnesAndArrowGo(t *testing.T) {
	race := Race{Subject: Volley(""), Others: []Contestant{Prepared(), ArrowGoSteps()}, CheckOnly: true}
	report, err := race.Run(t.Context(), GeneratedPipelines(1024))
	if err != nil || report.Err() != nil {
		t.Fatal(err, report.Err())
	}
	for _, c := range report.Cases {
		if prepared, arrowGo := c.Timings[1], c.Timings[2]; !prepared.Checked || arrowGo.Checked != (c.Name == "filter and project") {
			t.Errorf("%s: %+v and %+v", c.Name, prepared, arrowGo)
		}
	}
}
