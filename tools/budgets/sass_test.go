package main

import (
	"strings"
	"testing"
)

const planted = `
.text.planted:
        /*0000*/                   LDG.E R1, [R2.64] ;
.L_x_0:
        /*0010*/                   LDG.E.128.CONSTANT R4, [R2.64] ;
        /*0020*/              @!P0 LDG.E.128.CONSTANT R8, [R2.64+0x10] ;
.L_x_1:
        /*0030*/                   ATOM.E.ADD.STRONG.GPU PT, R0, [R2.64], R0 ;
        /*0040*/                   ATOMG.E.ADD.STRONG.GPU PT, R0, [R2.64], R0 ;
        /*0050*/               @P1 BRA '(.L_x_1) ;
        /*0060*/                   CALL.REL.NOINC '($planted$__cuda_sm20_div_s64) ;
        /*0070*/                   CALL.REL.NOINC '($planted$helper) ;
        /*0080*/               @P0 BRA '(.L_x_0) ;
        /*0090*/                   EXIT ;
`

func TestAListingShowsItsCostAndItsFaults(t *testing.T) {
	const log = "Compiling entry function 'planted' for 'sm_90'\n 8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\nUsed 41 registers"
	all, err := parse(log, strings.ReplaceAll(planted, "'", "`"))
	if err != nil || len(all) != 1 || all[0].registers != 41 {
		t.Fatalf("got %+v and %v", all, err)
	}
	if faults := all[0].faults(); len(faults) != 3 || !strings.Contains(faults[0], "12 bytes") || !strings.Contains(faults[1], "ATOM.E") || !strings.Contains(faults[2], "helper") {
		t.Errorf("the faults are %q", faults)
	}
	for isRolled, want := range map[bool]float64{false: 8.0 / 4, true: 3 + 5.0/4} {
		if perRow, wideLoads := all[0].cost(4, isRolled); perRow != want || wideLoads != 2 {
			t.Errorf("rolled %t: %g instructions a row and %d loads, want %g and 2", isRolled, perRow, wideLoads, want)
		}
	}
	if _, err := parse(log, ""); err == nil {
		t.Error("a kernel with no code passes")
	}
}
