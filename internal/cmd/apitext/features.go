package main

import (
	"go/types"
	"strings"
)

// features returns what a package exports, in order of name.
func features(pkg *types.Package) []feature {
	var list []feature
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			list = append(list, feature{name, "const " + typeText(object.Type()) + " = " + object.Val().ExactString()})
		case *types.Var:
			list = append(list, feature{name, "var " + typeText(object.Type())})
		case *types.Func:
			list = append(list, feature{name, typeText(object.Type())})
		case *types.TypeName:
			list = append(list, typeFeatures(object)...)
		}
	}
	return list
}

// typeFeatures gives a struct's fields a line each, since a new one breaks no program. An interface is
// one line, since a new method breaks each program that implements it.
func typeFeatures(object *types.TypeName) []feature {
	name := object.Name()
	underlying := object.Type().Underlying()
	list := []feature{{name, "type " + typeText(underlying)}}
	if fields, ok := underlying.(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				list = append(list, feature{name + "." + field.Name(), "field " + typeText(field.Type())})
			}
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			list = append(list, feature{name + "." + method.Obj().Name(), typeText(method.Type())})
		}
	}
	return list
}

// typeText leaves out the names of parameters, on which no program depends.
func typeText(t types.Type) string {
	switch t := t.(type) {
	case *types.Struct:
		return "struct"
	case *types.Signature:
		return "func" + signatureText(t)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+signatureText(method.Signature()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return types.TypeString(t, (*types.Package).Name)
}

func signatureText(signature *types.Signature) string {
	params := tupleTexts(signature.Params())
	if signature.Variadic() {
		last := len(params) - 1
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch results := tupleTexts(signature.Results()); len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	default:
		return text + " (" + strings.Join(results, ", ") + ")"
	}
}

func tupleTexts(tuple *types.Tuple) []string {
	var texts []string
	for variable := range tuple.Variables() {
		texts = append(texts, typeText(variable.Type()))
	}
	return texts
}
