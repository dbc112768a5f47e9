package compiler

import (
	"fmt"
	"hash/fnv"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/signature"
)

// probeKeywords are the identifiers that a probe uses and does not declare. They are
// undefined even if the front end did not see a macro of that name.
var probeKeywords = strings.Fields(`char short int long half float double signed unsigned void enum struct union
	typedef sizeof __attribute__ ext_vector_type reqd_work_group_size __typeof__ __alignof__
	__builtin_types_compatible_p __builtin_classify_type __builtin_offsetof __kernel __global`)

// probeLine gives a probe's text a file name of its own, for the log.
const probeLine = "#line 1 \"" + signature.ProbeNamespace + "\"\n"

// A probeText is the text around a source that makes the compiler evaluate a signature.Probe.
type probeText struct {
	prefix, suffix string
	namespace      string // replaces signature.ProbeNamespace, so that linked sources do not collide
	valueCount     int
}

// probeSpec is the input of formatProbe.
type probeSpec struct {
	probe       *signature.Probe
	prefix      string   // precedes the source
	expressions []string // evaluated after those of probe

	// macroNames are the source's macros, which are undefined before the probe. With
	// restoresMacros they get the driver's definitions back instead, one of which may
	// have renamed a member before the source replaced it.
	macroNames     []string
	restoresMacros bool
}

func (r *BuildSpec) formatProbe(s Source, spec probeSpec) probeText {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, s.Options+"\x00"+s.Unit.Text)
	namespace := fmt.Sprintf("%s%x_", signature.ProbeNamespace, hash.Sum64())
	expressions := slices.Concat(spec.probe.Expressions, spec.expressions)

	prefix, reset := probeLine+signature.ProbePrefix+spec.prefix, formatDirectives("#undef %s\n", spec.macroNames)
	if spec.restoresMacros {
		prefix += formatDirectives("#pragma push_macro(\"%s\")\n", spec.macroNames)
		reset = formatDirectives("#pragma pop_macro(\"%s\")\n", spec.macroNames)
	}
	// The blank line ends a line continuation. DisableWarningsPragma overrides the source's own pragmas.
	suffix := "\n\n" + probeLine + DisableWarningsPragma + reset + formatDirectives("#undef %s\n", probeKeywords) +
		signature.ProbeMacros + formatDirectives("%s\n", spec.probe.Typedefs) + r.formatConstants(expressions)
	rename := strings.NewReplacer(signature.ProbeNamespace, namespace).Replace
	return probeText{rename(prefix) + "#line 1\n", rename(suffix), namespace, len(expressions)}
}

func formatDirectives(format string, operands []string) string {
	var text strings.Builder
	for _, operand := range operands {
		fmt.Fprintf(&text, format, operand)
	}
	return text.String()
}

func (r *BuildSpec) readProbe(program cl.Handle, text probeText) ([]int, error) {
	return r.readConstants(program, text.namespace, text.valueCount)
}

// isProbeKernel reports whether the named kernel belongs to a probe, not to the user.
func isProbeKernel(name string) bool { return strings.HasPrefix(name, signature.ProbeNamespace) }

var (
	positionedError = regexp.MustCompile(`:\d+:\d+: (fatal )?error: `)
	probeMessage    = regexp.MustCompile(`(?m)^.*` + signature.ProbeNamespace + `.*\n?`)
)

// IsSourceError reports whether the translated log of a failed build has an error in the
// user's source, and does not mention a probe.
func IsSourceError(log string) bool {
	return positionedError.MatchString(log) && !strings.Contains(log, signature.ProbeNamespace)
}

// RemoveProbeMessages returns log without the lines that are about a probe's kernels.
func RemoveProbeMessages(log string) string {
	return strings.TrimSpace(probeMessage.ReplaceAllString(log, ""))
}
