// Jolt at its fastest: no locks, an optimised broad phase, and the earliest exit for each query.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollidePointResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "bench/engine.h"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

namespace
{
using namespace JPH;

Vec3 vector_of(still_vec3 v)
{
    return {v.x, v.y, v.z};
}

Quat rotation_of(still_quat q)
{
    return {q.x, q.y, q.z, q.w};
}

// Layer 0 rests and layer 1 moves, for objects and in the broad phase.
struct Layers : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    uint GetNumBroadPhaseLayers() const override
    {
        return 2;
    }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override
    {
        return BroadPhaseLayer(static_cast<BroadPhaseLayer::Type>(layer));
    }
};

// Counts hits. With `once`, it leaves each body at the first.
template <class Collector> struct Counter : Collector {
    explicit Counter(bool once_for_each_body) : once(once_for_each_body)
    {
    }
    void AddHit(const typename Collector::ResultType &) override
    {
        count++;
        if (once)
            this->ForceEarlyOut();
    }
    void OnBodyEnd() override
    {
        this->ResetEarlyOutFraction();
    }
    bool once;
    float count = 0;
};

bool starts_in_touch(const ShapeCastResult &hit)
{
    return hit.mFraction == 0;
}

bool starts_in_touch(const CollideShapeResult &)
{
    return false;
}

// A sweep that starts in touch needs the way out of one piece, so it does not look for a deeper
// one.
struct FirstTouch : ClosestHitCollisionCollector<CastShapeCollector> {
    void AddHit(const ShapeCastResult &hit) override
    {
        ClosestHitCollisionCollector::AddHit(hit);
        if (starts_in_touch(hit))
            ForceEarlyOut();
    }
};

// Finds the first touch or the deepest contact of each body, as Stillframe's lists do. Unlike
// Jolt's own collector for that, it allocates nothing.
template <class Collector> struct BestOfEach : Collector {
    void AddHit(const typename Collector::ResultType &hit) override
    {
        this->UpdateEarlyOutFraction(
            std::min(this->GetEarlyOutFraction(), hit.GetEarlyOutFraction()));
        if (starts_in_touch(hit))
            this->ForceEarlyOut();
        deepest = std::max(deepest, hit.mPenetrationDepth);
        found = true;
    }
    void OnBodyEnd() override
    {
        count += found;
        found = false;
        this->ResetEarlyOutFraction();
    }
    bool found = false;
    float count = 0, deepest = -1;
};

class World
{
  public:
    explicit World(const scene *s) : source(s)
    {
        uint contacts = s->stepped ? 16 * static_cast<uint>(s->body_count) : 16;
        system.Init(static_cast<uint>(s->body_count), 0, contacts, contacts, layers, layers,
                    layers);
        PhysicsSettings settings;
        settings.mAllowSleeping = false;
        system.SetPhysicsSettings(settings);
        if (s->stepped)
            scratch = std::make_unique<TempAllocatorImpl>(256 << 20);

        for (size_t i = 0; i < s->body_count; i++)
            ids.push_back(create(s->bodies[i]));
        std::vector<BodyID> shuffled = ids;
        int count = static_cast<int>(ids.size());
        bodies().AddBodiesFinalize(shuffled.data(), count,
                                   bodies().AddBodiesPrepare(shuffled.data(), count),
                                   s->stepped ? EActivation::Activate : EActivation::DontActivate);
    }

    // This only widens the tree, which is Jolt's cheapest way to show a move to queries.
    void move(const still_pose *poses)
    {
        const BodyID *moving = ids.data() + ids.size() - source->moving_count;
        for (size_t i = 0; i < source->moving_count; i++)
            bodies().SetPositionAndRotation(moving[i], vector_of(poses[i].position),
                                            rotation_of(poses[i].rotation),
                                            EActivation::DontActivate);
    }

    void step(float seconds)
    {
        system.Update(seconds, 1, scratch.get(), &jobs);
    }

    float height(size_t body)
    {
        return bodies().GetPosition(ids[body]).GetY();
    }

    void answer(const pass &p, float *answers)
    {
        if (p.verb <= RAY_ALL) {
            for (size_t i = 0; i < p.count; i++)
                answers[i] = cast(p.verb, p.rays[i]);
            return;
        }
        // Jolt has no nearest point. The deepest contact of a ball as large as the reach gives it.
        const Shape *shape =
            shape_of(p.verb == NEAREST ? still_sphere(p.sweeps->reach) : p.sweeps->shape);
        for (size_t i = 0; i < p.count; i++) {
            const still_sweep &q = p.sweeps[i];
            Mat44 at = Mat44::sRotationTranslation(rotation_of(q.pose.rotation),
                                                   vector_of(q.pose.position))
                           .PreTranslated(shape->GetCenterOfMass());
            answers[i] = p.verb == SWEEP || p.verb == SWEEP_ALL ? sweep(p.verb, shape, at, q)
                                                                : collide(p.verb, shape, at, q);
        }
    }

  private:
    BodyInterface &bodies()
    {
        return system.GetBodyInterfaceNoLock();
    }

    const NarrowPhaseQuery &query() const
    {
        return system.GetNarrowPhaseQueryNoLock();
    }

    BodyID create(const still_body_desc &body)
    {
        bool dynamic = body.motion == STILL_DYNAMIC;
        BodyCreationSettings settings(
            shape_of(body.shape), vector_of(body.pose.position), rotation_of(body.pose.rotation),
            dynamic ? EMotionType::Dynamic : EMotionType::Static, body.motion != STILL_STATIC);
        settings.mFriction = body.material.friction;
        settings.mLinearDamping = settings.mAngularDamping = 0;
        return bodies().CreateBody(settings)->GetID();
    }

    const Shape *shape_of(const still_shape &s)
    {
        ShapeRefC &shape = shapes[{s.kind, s.size.x, s.size.y, s.size.z, s.geometry}];
        if (shape != nullptr)
            return shape;
        if (s.geometry && vector_of(s.size) != Vec3::sOne())
            return shape = new ScaledShape(shape_of(still_instance(s.geometry)), vector_of(s.size));
        return shape = convert(s).Get();
    }

    Shape::ShapeResult convert(const still_shape &s)
    {
        // Rounded corners speed Jolt's steps up, but would change the answers to queries.
        float rounding = source->stepped ? cDefaultConvexRadius : 0;
        switch (s.kind) {
        case STILL_SHAPE_SPHERE:
            return SphereShapeSettings(s.size.x).Create();
        case STILL_SHAPE_BOX:
            return BoxShapeSettings(vector_of(s.size), rounding).Create();
        case STILL_SHAPE_CAPSULE:
            return CapsuleShapeSettings(s.size.y, s.size.x).Create();
        case STILL_SHAPE_CYLINDER:
            return CylinderShapeSettings(s.size.y, s.size.x, rounding).Create();
        case STILL_SHAPE_CONE:
            return TaperedCylinderShapeSettings(s.size.y, 0, s.size.x, 0).Create();
        case STILL_SHAPE_HULL:
            return hull(s.geometry, rounding);
        case STILL_SHAPE_MESH:
            return mesh(*scene_asset(source, s.geometry));
        case STILL_SHAPE_HEIGHTFIELD:
            return heightfield(s.geometry);
        default:
            return compound(s.geometry);
        }
    }

    static Shape::ShapeResult hull(const still_geometry *geometry, float rounding)
    {
        std::vector<still_vec3> points(still_hull_points(geometry, nullptr, 0));
        still_hull_points(geometry, points.data(), points.size());
        ConvexHullShapeSettings settings;
        settings.mMaxConvexRadius = rounding;
        for (still_vec3 point : points)
            settings.mPoints.push_back(vector_of(point));
        return settings.Create();
    }

    static Shape::ShapeResult mesh(const asset &from)
    {
        MeshShapeSettings settings;
        for (const still_vec3 *v = from.vertices; v < from.vertices + from.vertex_count; v++)
            settings.mTriangleVertices.emplace_back(v->x, v->y, v->z);
        for (const uint32_t *i = from.indices; i < from.indices + 3 * from.triangle_count; i += 3)
            settings.mIndexedTriangles.emplace_back(i[0], i[1], i[2], 0);
        settings.Sanitize();
        return settings.Create();
    }

    static Shape::ShapeResult heightfield(const still_geometry *geometry)
    {
        still_heightfield_info info = still_heightfield_get_info(geometry);
        std::vector<float> heights(size_t{info.count_x} * info.count_z);
        still_heightfield_heights(geometry, heights.data(), heights.size());
        return HeightFieldShapeSettings(heights.data(), Vec3::sZero(),
                                        {info.spacing_x, 1, info.spacing_z}, info.count_x)
            .Create();
    }

    Shape::ShapeResult compound(const still_geometry *geometry)
    {
        std::vector<still_part> parts(still_compound_parts(geometry, nullptr, 0));
        still_compound_parts(geometry, parts.data(), parts.size());
        StaticCompoundShapeSettings settings;
        for (const still_part &part : parts)
            settings.AddShape(vector_of(part.pose.position), rotation_of(part.pose.rotation),
                              shape_of(part.shape));
        return settings.Create();
    }

    float cast(verb what, const still_ray &q) const
    {
        RRayCast ray{vector_of(q.origin), vector_of(q.direction) * q.reach};
        if (what == RAY) {
            RayCastResult hit;
            return query().CastRay(ray, hit) ? hit.mFraction * q.reach : -1;
        }
        RayCastSettings settings;
        settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
        if (what == SIGHT) {
            AnyHitCollisionCollector<CastRayCollector> any;
            query().CastRay(ray, settings, any);
            return !any.HadHit();
        }
        Counter<CastRayCollector> all(false);
        query().CastRay(ray, settings, all);
        return all.count;
    }

    float sweep(verb what, const Shape *shape, Mat44Arg at, const still_sweep &q) const
    {
        RShapeCast moving(shape, Vec3::sOne(), at, vector_of(q.direction) * q.reach);
        ShapeCastSettings settings;
        settings.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
        settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
        settings.mUseShrunkenShapeAndConvexRadius = true;
        settings.mReturnDeepestPoint = true;
        if (what == SWEEP_ALL) {
            BestOfEach<CastShapeCollector> all;
            query().CastShape(moving, settings, at.GetTranslation(), all);
            return all.count;
        }
        FirstTouch first;
        query().CastShape(moving, settings, at.GetTranslation(), first);
        return first.HadHit() ? first.mHit.mFraction * q.reach : -1;
    }

    template <class Collector>
    Collector touch(const Shape *shape, Mat44Arg at, Collector collector) const
    {
        CollideShapeSettings settings;
        settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
        query().CollideShape(shape, Vec3::sOne(), at, settings, at.GetTranslation(), collector);
        return collector;
    }

    float collide(verb what, const Shape *shape, Mat44Arg at, const still_sweep &q) const
    {
        if (what == OVERLAP)
            return touch(shape, at, Counter<CollideShapeCollector>(true)).count;
        if (what == OVERLAP_ANY)
            return touch(shape, at, AnyHitCollisionCollector<CollideShapeCollector>()).HadHit();
        if (what == OVERLAP_POINT || what == CONTAINS) {
            Counter<CollidePointCollector> all(true);
            query().CollidePoint(vector_of(q.pose.position), all);
            return all.count;
        }
        if (what == OVERLAP_BOUNDS) {
            Counter<CollideShapeBodyCollector> all(false);
            Vec3 centre = vector_of(q.pose.position), half = vector_of(q.shape.size);
            system.GetBroadPhaseQuery().CollideAABox({centre - half, centre + half}, all);
            return all.count;
        }
        if (what == PENETRATION)
            return touch(shape, at, BestOfEach<CollideShapeCollector>()).deepest;
        auto nearest = touch(shape, at, ClosestHitCollisionCollector<CollideShapeCollector>());
        return nearest.HadHit() ? std::max(q.reach - nearest.mHit.mPenetrationDepth, 0.0f) : -1;
    }

    const scene *source;
    Layers layers;
    PhysicsSystem system;
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    std::unique_ptr<TempAllocatorImpl> scratch;
    std::vector<BodyID> ids;
    std::map<std::tuple<int, float, float, float, const still_geometry *>, ShapeRefC> shapes;
};

void *open_world(const scene *s)
{
    if (!Factory::sInstance) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    }
    return new World(s);
}

} // namespace

const engine jolt_engine = {
    "jolt",
    ~(1u << NEAREST_FEW | 1u << SIGNED_DISTANCE),
    0,
    ~0u,
    open_world,
    [](void *world) { delete static_cast<World *>(world); },
    [](void *world, const pass *p, float *out) { static_cast<World *>(world)->answer(*p, out); },
    [](void *world, const still_pose *poses) { static_cast<World *>(world)->move(poses); },
    [](void *world, float seconds) { static_cast<World *>(world)->step(seconds); },
    [](void *world, size_t body) { return static_cast<World *>(world)->height(body); },
    nullptr,
};
