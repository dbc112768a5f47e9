// Package quirks maps a driver's name and version to flags for its bugs. No other
// package compares driver names: code and tests check a flag.
package quirks

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goccl/goccl/internal/registry"
)

// Set is a set of flags. Each flag of the table is a Set with one member.
type Set uint64

// Has reports whether s contains any of flags.
func (s Set) Has(flags Set) bool { return s&flags != 0 }

// Names returns the identifiers of the flags in s, sorted.
func (s Set) Names() (names []string) {
	for bit, flag := range table {
		if s.Has(1 << bit) {
			names = append(names, flag.name)
		}
	}
	slices.Sort(names)
	return names
}

// Identity is the strings by which a device's driver is recognized.
type Identity struct {
	PlatformName, PlatformVersion            string
	DeviceName, DeviceVersion, DriverVersion string
}

// A rule matches the devices of one driver within a range of major versions.
type rule struct {
	platformName string         // a substring of it
	device       *regexp.Regexp // matches "DeviceName DeviceVersion"; nil for all
	from, before int            // 0 for no bound
}

func (r rule) since(major int) rule { r.from = major; return r }
func (r rule) until(major int) rule { r.before = major; return r }

func (r rule) onDevice(pattern string) rule { r.device = regexp.MustCompile(pattern); return r }

func (r rule) matches(id Identity) bool {
	if !strings.Contains(id.PlatformName, r.platformName) || r.device != nil && !r.device.MatchString(id.DeviceName+" "+id.DeviceVersion) {
		return false
	}
	major, known := id.parseMajorVersion()
	if !known { // treated as the latest release
		return r.before == 0
	}
	return major >= r.from && (r.before == 0 || major < r.before)
}

// PoCL's version is read from the platform, since a remote device reports its server's driver.
var versionPattern = regexp.MustCompile(`(?i)(?:\bPoCL |\n)(\d{1,9})\.`)

func (id Identity) parseMajorVersion() (major int, known bool) {
	match := versionPattern.FindStringSubmatch(id.PlatformVersion + "\n" + id.DriverVersion)
	if match == nil {
		return 0, false
	}
	major, err := strconv.Atoi(match[1])
	return major, err == nil
}

type declaration struct {
	name  string
	rules []rule
}

// table has each flag, indexed by its bit.
var table []declaration

func declare(name string, rules ...rule) Set {
	if table = append(table, declaration{name, rules}); len(table) > 64 {
		panic("quirks: more flags than Set has bits")
	}
	return 1 << (len(table) - 1)
}

// Detect returns the flags that the table has for a driver.
func Detect(id Identity) (flags Set) {
	for bit, flag := range table {
		for _, r := range flag.rules {
			if r.matches(id) {
				flags |= 1 << bit
			}
		}
	}
	return flags
}

// Attach stores the flags of a device in its registry entry, for [Of].
func Attach(device *registry.Entry, id Identity) { *registry.GetAttachment[Set](device) = Detect(id) }

// Of returns the flags of device, a *ccl.Device, with those that a test has forced.
func Of(device fmt.Stringer) Set {
	detected := *registry.GetAttachment[Set](registry.EntryOf(device))
	overrides.Lock()
	defer overrides.Unlock()
	return detected&^overrides.disabled | overrides.enabled
}

var overrides struct {
	sync.Mutex
	enabled, disabled Set
}

// Force enables or disables flags for every device until restore is called. A
// context keeps the flags that it was created with.
func Force(flags Set, enabled bool) (restore func()) {
	overrides.Lock()
	defer overrides.Unlock()
	wasEnabled, wasDisabled := overrides.enabled, overrides.disabled
	if enabled {
		overrides.enabled |= flags
	} else {
		overrides.enabled, overrides.disabled = wasEnabled&^flags, wasDisabled|flags
	}
	return func() {
		overrides.Lock()
		defer overrides.Unlock()
		overrides.enabled, overrides.disabled = wasEnabled, wasDisabled
	}
}
