package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/goccl/goccl/ccl"
)

// servedCases has the set-up of each workload that serve can be asked for.
var servedCases = map[string]func(*session) trial{}

// serve makes this program a peer of itself, on another driver. It speaks the protocol of
// peers/protocol/protocol.h.
func serve() (err error) {
	defer catch(&err)
	ctx := must(ccl.NewContext())
	defer ctx.Destroy()
	var s session
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		var answer uint64
		switch verb, operand, _ := strings.Cut(requests.Text(), " "); verb {
		case "begin":
			s = session{ctx: ctx, setup: servedCases[operand]}
			check(s.begin())
		case "run":
			answer = uint64(must(s.run(must(strconv.Atoi(operand)))))
		case "sum":
			answer = uint64(must(s.sum()))
		case "end":
			s.end()
		}
		fmt.Println(answer)
	}
	return nil
}
