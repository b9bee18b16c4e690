package form

// Site is a place in a form: a sum, or a term of it, or a factor of that term.
type Site struct {
	Sum    *Sum
	Owner  *Factor // whose argument Sum is; nil for the whole form
	Term   *Term
	Factor *Factor
}

// inChoice reports whether the site's terms are the arguments of an operator such as min, and so are not added.
func (s Site) inChoice() bool { return s.Owner != nil && s.Owner.IsChoice() }

// Sites lists the places of a form. A clone has its places in the same order.
type Sites struct{ Sums, Terms, Factors []Site }

// Collect lists the places of s, the whole sum first, in place of the last form's.
func (all *Sites) Collect(s *Sum) {
	all.Sums, all.Terms, all.Factors = all.Sums[:0], all.Terms[:0], all.Factors[:0]
	all.collect(s, nil)
}

func (all *Sites) collect(s *Sum, owner *Factor) {
	if owner == nil || !owner.IsChoice() {
		all.Sums = append(all.Sums, Site{Sum: s, Owner: owner})
	}
	for t := s.First; t != nil; t = t.Next {
		all.Terms = append(all.Terms, Site{Sum: s, Owner: owner, Term: t})
		for f := t.First; f != nil; f = f.Next {
			if f.Op == Frame {
				for hole := f.Arg.First; hole != nil; hole = hole.Next {
					all.collect(&hole.First.Arg, hole.First)
				}
				continue
			}
			all.Factors = append(all.Factors, Site{s, owner, t, f})
			if !f.IsVariable() {
				all.collect(&f.Arg, f)
			}
		}
	}
}
