#pragma once

// The types that Python touches at every event are written against CPython's own API, since a call
// through pybind11 costs about as much as a whole event. These templates make that safe and short.

#include <pybind11/pybind11.h>

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace tickwise::bindings {

namespace py = pybind11;

/// Sets Python's error from the exception being handled.
void restore_error() noexcept;

inline py::object borrow(py::handle object) { return py::reinterpret_borrow<py::object>(object); }

/// Takes the result of a call that returns a new reference, or null with an error set.
inline py::object own(PyObject* result) {
  if (result == nullptr) [[unlikely]] {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(result);
}

/// Passes on the result of a call that returns a negative number with an error set.
template <class Status>
Status checked(Status status) {
  if (status < 0) [[unlikely]] {
    throw py::error_already_set();
  }
  return status;
}

inline bool is_true(py::handle object) { return checked(PyObject_IsTrue(object.ptr())) != 0; }

template <class... Arguments>
py::object call_method(py::handle object, py::handle name, const Arguments&... arguments) {
  const std::array all{object.ptr(), py::handle(arguments).ptr()...};
  return own(PyObject_VectorcallMethod(name.ptr(), all.data(), all.size(), nullptr));
}

/// Raises `type`, with a message in the syntax of `PyUnicode_FromFormat`.
template <class... Arguments>
[[noreturn]] void raise(py::handle type, const char* format, Arguments... arguments) {
  PyErr_Format(type.ptr(), format, arguments...);
  throw py::error_already_set();
}

/// A struct that begins with a `PyObject` is seen as one, and the other way round.
template <class Object>
Object& as(py::handle object) {
  return *reinterpret_cast<Object*>(object.ptr());
}

template <class Object>
py::handle handle_of(const Object& object) {
  return reinterpret_cast<PyObject*>(const_cast<Object*>(&object));
}

inline bool has_type(py::handle object, PyTypeObject* type) {
  // Nearly always the chain of first bases has it, and walking that needs no call.
  for (const PyTypeObject* base = Py_TYPE(object.ptr()); base != nullptr; base = base->tp_base) {
    if (base == type) {
      return true;
    }
  }
  return PyType_IsSubtype(Py_TYPE(object.ptr()), type) != 0;
}

/// An owning pointer to one of our objects.
template <class Object>
struct Ref {
  py::object object;

  explicit operator bool() const { return static_cast<bool>(object); }
  Object& operator*() const { return as<Object>(object); }
  Object* operator->() const { return &**this; }
};

/// The arguments of a call. `sim.timeout(1)` means `Timeout(sim, 1)`, and has `sim` as its `owner`.
struct Call {
  PyObject* owner = nullptr;
  std::span<PyObject* const> positional;
  PyObject* keywords = nullptr;  ///< a tuple of names, whose values follow the positional ones

  /// The arguments in the order of `names`. Those after the first `required` may be null.
  template <std::size_t N>
  std::array<py::handle, N> bind(const char* function, std::size_t required,
                                 const char* const (&names)[N]) const {  // NOLINT(*-c-arrays)
    std::array<py::handle, N> values{owner};
    const std::size_t first = owner == nullptr ? 0 : 1;
    const std::size_t given = first + positional.size();
    for (std::size_t i = first; i < N && i < given; ++i) {
      values[i] = positional[i - first];
    }
    if (keywords != nullptr || given < required || given > N) [[unlikely]] {
      bind_keywords(function, required, names, values, given);
    }
    return values;
  }

 private:
  void bind_keywords(const char* function, std::size_t required, std::span<const char* const> names,
                     std::span<py::handle> values, std::size_t given) const;
};

template <class Work>
PyObject* guarded(Work work) noexcept {
  try {
    return py::object(work()).release().ptr();
  } catch (...) {
    restore_error();
    return nullptr;
  }
}

template <class Work>
int guarded_status(Work work) noexcept {
  return py::reinterpret_steal<py::object>(guarded([&] { return work(), py::none(); })) ? 0 : -1;
}

template <class Result, class Object, class... Rest>
Object object_of(Result (*)(Object&, Rest...));
template <class Member, class Object>
Object object_of(Member Object::*);
/// The type that a function takes first, or that a member belongs to.
template <auto Pointer>
using ObjectOf = decltype(object_of(Pointer));

/// `Body` takes the object and, if it has arguments, a `Call`.
template <auto Body>
PyMethodDef method(const char* name, const char* doc = nullptr) {
  using Object = ObjectOf<Body>;
  if constexpr (std::invocable<decltype(Body), Object&>) {
    return {
        name,
        [](PyObject* self, PyObject*) { return guarded([&] { return Body(as<Object>(self)); }); },
        METH_NOARGS, doc};
  } else {
    const auto enter =
        +[](PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {
          return guarded([&] {
            return Body(as<Object>(self),
                        Call{nullptr, {values, static_cast<std::size_t>(count)}, keywords});
          });
        };
    // The flags tell Python its real type. The step in between tells the compiler that this is
    // meant.
    return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter)),
            METH_FASTCALL | METH_KEYWORDS, doc};
  }
}

template <auto Get, auto Set = nullptr>
PyGetSetDef property(const char* name, const char* doc = nullptr) {
  PyGetSetDef definition{
      name,
      [](PyObject* self, void*) { return guarded([&] { return Get(as<ObjectOf<Get>>(self)); }); },
      nullptr, doc, const_cast<char*>(name)};
  if constexpr (!std::is_null_pointer_v<decltype(Set)>) {
    definition.set = [](PyObject* self, PyObject* value, void* its_name) {
      return guarded_status([&] {
        if (value == nullptr) {
          raise(PyExc_AttributeError, "%s cannot be deleted", static_cast<char*>(its_name));
        }
        Set(as<ObjectOf<Set>>(self), value);
      });
    };
  }
  return definition;
}

template <auto Member>
py::object get_field(ObjectOf<Member>& object) {
  return object.*Member ? object.*Member : py::none();
}

template <auto Member>
void set_field(ObjectOf<Member>& object, py::handle value) {
  object.*Member = borrow(value);
}

/// An attribute that holds any object, and None until it is set.
template <auto Member>
PyGetSetDef field(const char* name, const char* doc = nullptr) {
  return property<&get_field<Member>, &set_field<Member>>(name, doc);
}

/// For `for_each_reference`. It goes by position, since dropping a reference can run code that adds
/// a row.
template <class Rows, class Member, class Visitor>
void visit_each(Rows& rows, Member member, Visitor visit) {
  for (std::size_t i = 0; i < rows.size(); ++i) {  // NOLINT(modernize-loop-convert)
    visit(std::invoke(member, rows[i]));
  }
}

/// Allocates an object of `type`, with all its members zero.
template <class Object>
Ref<Object> allocate(PyTypeObject* type) {
  return {own(PyType_GenericAlloc(type, 0))};
}

/// Calls `use` with the arguments of `__init__`.
void with_call(PyObject* arguments, PyObject* keywords,
               const std::function<void(const Call&)>& use);

struct TypeOptions {
  const char* name;  ///< with its module
  const char* doc;
  PyTypeObject* base = nullptr;
  std::vector<PyMethodDef> methods{};
  std::vector<PyGetSetDef> properties{};
  std::vector<PyType_Slot> slots{};
};

template <class Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

PyTypeObject* add_type(py::module_& module, std::size_t size, TypeOptions options);

/// Adds a type that can be subclassed, and whose `__init__` is `Initialize`. For the garbage
/// collector, its objects have `for_each_reference`. They may also have `destroy`.
template <auto Initialize>
PyTypeObject* add_type(py::module_& module, TypeOptions options) {
  using Object = ObjectOf<Initialize>;
  struct Slots {
    static int init(PyObject* self, PyObject* arguments, PyObject* keywords) {
      return guarded_status([&] {
        with_call(arguments, keywords,
                  [&](const Call& call) { Initialize(as<Object>(self), call); });
      });
    }

    static int traverse(PyObject* self, visitproc visit, void* argument) {
      int status = visit(reinterpret_cast<PyObject*>(Py_TYPE(self)), argument);
      as<Object>(self).for_each_reference([&](const py::object& member) {
        if (member && status == 0) {
          status = visit(member.ptr(), argument);
        }
      });
      return status;
    }

    static int clear(PyObject* self) {
      as<Object>(self).for_each_reference([](py::object& member) { member.release().dec_ref(); });
      return 0;
    }

    static void deallocate(PyObject* self) {
      PyObject_GC_UnTrack(self);
      Py_TRASHCAN_BEGIN(self, deallocate);  // bounds the recursion through a long chain
      if constexpr (requires(Object& object) { object.weak_references; }) {
        if (as<Object>(self).weak_references != nullptr) {
          PyObject_ClearWeakRefs(self);
        }
      }
      clear(self);
      if constexpr (requires(Object& object) { object.destroy(); }) {
        as<Object>(self).destroy();
      }
      const py::handle type = py::type::handle_of(self);
      PyObject_GC_Del(self);
      type.dec_ref();
      Py_TRASHCAN_END;
    }
  };
  options.slots.insert(options.slots.end(),
                       {slot(Py_tp_init, Slots::init), slot(Py_tp_traverse, Slots::traverse),
                        slot(Py_tp_clear, Slots::clear), slot(Py_tp_dealloc, Slots::deallocate)});
  return add_type(module, sizeof(Object), std::move(options));
}

}  // namespace tickwise::bindings
