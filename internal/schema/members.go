package schema

// Member returns what s says of one member of an object, across references and unions, or nil.
func (s *Schema) Member(name string) *Schema { return s.Resolved().memberSchema(name) }

// Item returns what s says of the items of an array, across references and unions. It is never nil.
func (s *Schema) Item() *Schema {
	if item := s.Resolved().itemSchema(0); item != nil {
		return item
	}
	return &Schema{}
}
